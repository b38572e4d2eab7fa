import re

from django import forms

from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.forges.jobs.addresses import read_address

# It goes into a Content-Security-Policy header, so nothing else may pass.
_ORIGIN = re.compile(r"https?://[a-z0-9.-]+(:[0-9]{1,5})?")


class AppForm(forms.Form):
    organisation = forms.RegexField(
        r"\A[A-Za-z0-9_-]+\Z",
        required=False,
        strip=True,
        max_length=100,
        help_text="The one that owns the repositories. Leave empty for your own account.",
        error_messages={"invalid": "Write it as in its address on GitHub, such as acme."},
        widget=forms.TextInput({"placeholder": "acme"}),
    )
    web_url = forms.CharField(
        label="Enterprise address",
        required=False,
        max_length=500,
        help_text="Leave empty for github.com.",
        widget=forms.TextInput({"placeholder": "https://github.example.com", "inputmode": "url"}),
    )

    def clean_web_url(self) -> str:
        typed = self.cleaned_data["web_url"]
        try:
            web_url = read_address(ForgeKind.GITHUB, path="owner/name", web_url=typed).web_url
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        if not _ORIGIN.fullmatch(web_url):
            raise forms.ValidationError("Give only the server, such as https://github.example.com.")
        return web_url
