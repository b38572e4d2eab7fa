"""Past versions of the policy, and the policy as a file."""

from difflib import unified_diff

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from reviewhub.core.web.listing import paginate
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, sent
from reviewhub.policy.adapters.policy_file import PolicyError, read_policy, write_policy
from reviewhub.policy.domain.built_ins import with_built_ins
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.queries import policies
from reviewhub.policy.web.editing import base_of, edit, show_policy

LARGEST_FILE = 1024 * 1024
_TONES = {"+": "added", "-": "removed"}


class FileForm(forms.Form):
    file = forms.FileField(label="A policy file", required=False, allow_empty_file=True)
    text = forms.CharField(
        label="Or edit it here",
        required=False,
        max_length=LARGEST_FILE,
        widget=forms.Textarea({"rows": 24, "spellcheck": "false", "class": "source-text"}),
    )


def index(request: SignedInRequest) -> HttpResponse:
    versions = policies.newest_first()
    pager = paginate(versions, request.GET)
    return show_policy(
        request, "versions", section="versions", versions=pager.object_list, pager=pager
    )


def one(request: SignedInRequest, version: int) -> HttpResponse:
    saved = get_object_or_404(policies.newest_first(), number=version)
    before, after = (policies.numbered(each) for each in (version - 1, version))
    lines = _differences(before, after)
    return show_policy(request, "version", section="versions", version=saved, lines=lines)


def return_to(request: SignedInRequest, version: int) -> HttpResponse:
    if (saved := policies.numbered(version)) is None:
        raise Http404("There is no such version, or it cannot be read.")
    policy = with_built_ins(saved)
    return edit(
        request,
        "version_return",
        forms=[],
        change=lambda _: policy,
        note=f"Returned to version {version}",
        back=reverse("settings:policy_versions"),
        section="versions",
        number=version,
        lines=_differences(base_of(request), policy),
    )


def as_file(request: SignedInRequest) -> HttpResponse:
    initial = {"text": write_policy(base_of(request))}
    form = FileForm(sent(request), request.FILES or None, initial=initial)

    def change(base: Policy) -> Policy:
        upload = form.cleaned_data["file"]
        if upload and upload.size > LARGEST_FILE:
            raise ValueError("A policy file may be 1 MB at most.")
        content = upload.read() if upload else form.cleaned_data["text"].encode()
        try:
            return read_policy(content)
        except PolicyError as error:
            # A browser forgets the chosen file, so it goes where it can be corrected.
            form.data = {"text": content.decode("utf-8-sig", errors="replace")}
            raise ValueError(str(error)) from None

    return edit(
        request,
        "file",
        forms=[form],
        change=change,
        note="Imported from a file",
        back="/settings/policy/versions/",
        section="file",
        form=form,
        has_files=True,
    )


def export(request: SignedInRequest) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="reviewhub-policy.toml"'}
    text = write_policy(base_of(request))
    return HttpResponse(text, content_type="application/toml; charset=utf-8", headers=headers)


def _differences(before: Policy | None, after: Policy | None) -> list[tuple[str, str]]:
    """Each line with its tone."""
    old, new = (write_policy(each).splitlines() if each else [] for each in (before, after))
    lines = list(unified_diff(old, new, n=6, lineterm=""))[2:]
    return [(_TONES.get(line[:1], ""), "…" if line[:2] == "@@" else line) for line in lines]


urlpatterns = [
    admin_path("policy/versions/", index, READ, name="policy_versions"),
    admin_path("policy/versions/<int:version>/", one, READ, name="policy_version"),
    admin_path(
        "policy/versions/<int:version>/return/", return_to, READ + WRITE, name="policy_return"
    ),
    admin_path("policy/file/", as_file, READ + WRITE, name="policy_file"),
    admin_path("policy/export/", export, READ, name="policy_export"),
]
