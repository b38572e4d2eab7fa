from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewhub", "0015_policy_deletions"),
    ]

    operations = [
        migrations.AddField(
            model_name="repository",
            name="always_posts_findings",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="involvement",
            name="footing",
            field=models.CharField(
                choices=[
                    ("none", "None"),
                    ("fix_is_back", "Fix is back"),
                    ("sign_off_ended", "Sign off ended"),
                    ("signed", "Signed"),
                    ("not_counted", "Not counted"),
                ],
                default="none",
                max_length=16,
            ),
        ),
    ]
