from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewhub", "0048_second_checks"),
    ]

    operations = [
        migrations.AlterField(
            model_name="notice",
            name="topic",
            field=models.CharField(
                choices=[
                    ("ready", "Ready"),
                    ("fix", "Fix"),
                    ("turn", "Turn"),
                    ("unsent", "Unsent"),
                    ("second_check", "Second check"),
                    ("second_checks_on", "Second checks on"),
                    ("digest", "Digest"),
                    ("test", "Test"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="occasion",
            name="topic",
            field=models.CharField(
                choices=[
                    ("ready", "Ready"),
                    ("fix", "Fix"),
                    ("turn", "Turn"),
                    ("unsent", "Unsent"),
                    ("second_check", "Second check"),
                    ("second_checks_on", "Second checks on"),
                    ("digest", "Digest"),
                    ("test", "Test"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="optout",
            name="topic",
            field=models.CharField(
                choices=[
                    ("ready", "Ready"),
                    ("fix", "Fix"),
                    ("turn", "Turn"),
                    ("unsent", "Unsent"),
                    ("second_check", "Second check"),
                    ("second_checks_on", "Second checks on"),
                    ("digest", "Digest"),
                    ("test", "Test"),
                ],
                max_length=16,
            ),
        ),
    ]
