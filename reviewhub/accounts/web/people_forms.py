from typing import Any

from django import forms

from reviewhub.accounts.queries import sign_in
from reviewhub.models import Role
from reviewhub.models.fields import choices


def _role() -> forms.Field:
    return forms.TypedChoiceField(
        choices=choices(Role),
        coerce=Role,
        help_text="Reviewers check pulls. Leads can also waive a check. Admins also set things up.",
    )


def _email() -> forms.Field:
    return forms.EmailField(label="Email (optional)", required=False, max_length=254)


def password_field(label: str) -> forms.Field:
    return forms.CharField(
        label=label,
        strip=False,
        help_text="At least 8 characters, and not a common one.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}, render_value=True),
    )


def _forge_login() -> forms.Field:
    return forms.CharField(
        label="Forge login (optional)",
        required=False,
        max_length=255,
        help_text="Tells their own pulls from other people's.",
    )


def _hosts() -> list[tuple[str, str]]:
    return [("", "Every forge"), *((host, host) for host in sign_in.forge_hosts())]


class NewPersonForm(forms.Form):
    username = forms.CharField(max_length=150, widget=forms.TextInput({"autocomplete": "off"}))
    role = _role()
    password = password_field("Password")
    email = _email()
    forge_login = _forge_login()


class InviteForm(forms.Form):
    role = _role()
    forge_login = _forge_login()
    forge_host = forms.ChoiceField(
        label="On",
        choices=_hosts,
        required=False,
        help_text="Name the forge, and they can sign in with it without the link.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if len(sign_in.forge_hosts()) < 2:
            self.fields["forge_host"].widget = forms.HiddenInput()


class OwnLoginForm(forms.Form):
    login = forms.CharField(label="Your forge login", max_length=255)


class AccountForm(forms.Form):
    role = _role()
    email = _email()


class PasswordForm(forms.Form):
    password = password_field("New password")


class LoginForm(forms.Form):
    login = forms.CharField(label="Forge login", max_length=255)
    host = forms.ChoiceField(label="On", choices=_hosts, required=False)
