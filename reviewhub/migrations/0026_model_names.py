import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    """Names in the code only. The tables keep theirs."""

    dependencies = [("reviewhub", "0025_plain_tallies")]

    operations = [
        migrations.AlterModelTable("ruling", "reviewhub_ruling"),
        migrations.RenameModel("Ruling", "VerdictHistory"),
        migrations.AlterField(
            "verdicthistory",
            "pull",
            models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="verdict_history",
                to="reviewhub.pull",
            ),
        ),
        migrations.AlterModelTable("forgesurvey", "reviewhub_forgesurvey"),
        migrations.RenameModel("ForgeSurvey", "StoredSetupCheck"),
    ]
