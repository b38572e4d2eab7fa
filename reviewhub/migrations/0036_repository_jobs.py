from django.db import migrations, models


class Migration(migrations.Migration):
    """A name in the code only."""

    dependencies = [("reviewhub", "0035_things_to_try")]

    operations = [
        migrations.AlterField(
            model_name="pendingjob",
            name="repository",
            field=models.ForeignKey(
                "reviewhub.repository", models.CASCADE, null=True, related_name="jobs"
            ),
        ),
    ]
