from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("reviewhub", "0023_escapes_in_the_sample"),
    ]

    operations = [
        migrations.DeleteModel(
            name="QueueTally",
        ),
    ]
