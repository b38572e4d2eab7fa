from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviewhub", "0045_named_reviewers")]

    operations = [
        migrations.AddField("replayrun", "sending_since", models.DateTimeField(null=True)),
        migrations.AddField("replayrun", "is_announced", models.BooleanField(default=False)),
    ]
