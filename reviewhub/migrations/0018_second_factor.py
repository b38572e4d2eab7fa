from django.db import migrations


class Migration(migrations.Migration):
    """A backup names only our migrations, so this one stands for allauth's second factors."""

    dependencies = [("reviewhub", "0017_clock_set_back"), ("mfa", "0003_authenticator_type_uniq")]
