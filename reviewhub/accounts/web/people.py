from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from reviewhub.accounts.actions import anonymising, people, resets
from reviewhub.accounts.queries import sign_in
from reviewhub.accounts.web import invitations
from reviewhub.accounts.web.people_forms import AccountForm, LoginForm, NewPersonForm, PasswordForm
from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries import access
from reviewhub.core.web import settings
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, refusals_shown_on, sent, show
from reviewhub.models import User
from reviewhub.system.queries import administration


def index(request: SignedInRequest) -> HttpResponse:
    form = NewPersonForm(sent(request))
    if form.is_valid():
        with refusals_shown_on(form):
            people.add_user(**form.cleaned_data, actor=request.user)
            messages.success(request, f"Added {form.cleaned_data['username']}.")
            return redirect("settings:people")
    return _list(request, form=form)


def invite(request: SignedInRequest) -> HttpResponse:
    form = invitations.make(request)
    return _list(request, invite_form=form) if form.errors else redirect("settings:people")


def detail(request: SignedInRequest, user_id: int) -> HttpResponse:
    person = _person(user_id)
    if request.method != "POST":
        return _page(request, person)
    form = AccountForm(request.POST)
    if form.is_valid():
        with refusals_shown_on(form):
            people.change_account(user=person, **form.cleaned_data, actor=request.user)
            return _done(request, person, f"Saved {person.username}'s account.")
    return _page(request, person, account_form=form)


def set_password(request: SignedInRequest, user_id: int) -> HttpResponse:
    person, form = _person(user_id), PasswordForm(request.POST)
    if form.is_valid():
        with refusals_shown_on(form):
            people.set_password(user=person, **form.cleaned_data, actor=request.user)
            if person == request.user:
                update_session_auth_hash(request, person)
            return _done(request, person, f"Set a new password for {person.username}.")
    return _page(request, person, password_form=form)


def make_reset_link(request: SignedInRequest, user_id: int) -> HttpResponse:
    person = _person(user_id)
    try:
        link = resets.make_link(user=person, actor=request.user)
    except Refused as refusal:
        return _refused(request, person, refusal)
    settings.keep(request, f"reset:{person.pk}", link)
    return redirect("settings:person", person.pk)


def reset_second_factor(request: SignedInRequest, user_id: int) -> HttpResponse:
    person = _person(user_id)
    try:
        person = resets.reset_second_factor(user=person, actor=request.user)
    except Refused as refusal:
        return _refused(request, person, refusal)
    update_session_auth_hash(request, person)
    return _done(request, person, f"{person.username} no longer has a second factor.")


def link(request: SignedInRequest, user_id: int) -> HttpResponse:
    person, form = _person(user_id), LoginForm(request.POST)
    if form.is_valid():
        with refusals_shown_on(form):
            people.link_login(user=person, **form.cleaned_data, actor=request.user)
            return _done(request, person, "Linked. Open pulls that they checked are re-evaluated.")
    return _page(request, person, login_form=form)


def unlink(request: SignedInRequest, user_id: int, identity_id: int) -> HttpResponse:
    person = _person(user_id)
    identity = get_object_or_404(person.identities, pk=identity_id)
    people.unlink_login(identity=identity, actor=request.user)
    return _done(request, person, "Unlinked. Open pulls that they checked are re-evaluated.")


def unlink_account(request: SignedInRequest, user_id: int, linked_id: int) -> HttpResponse:
    person = _person(user_id)
    linked = get_object_or_404(person.linked_accounts, pk=linked_id)
    people.unlink_account(linked=linked, actor=request.user)
    return _done(request, person, f"Unlinked {linked}.")


def deactivate(request: SignedInRequest, user_id: int) -> HttpResponse:
    person = _person(user_id)
    try:
        people.deactivate(user=person, actor=request.user)
    except Refused as refusal:
        return _refused(request, person, refusal)
    return _done(request, person, f"{person.username} can no longer sign in.")


def reactivate(request: SignedInRequest, user_id: int) -> HttpResponse:
    person = _person(user_id)
    try:
        people.reactivate(user=person, actor=request.user)
    except Refused as refusal:
        return _refused(request, person, refusal)
    return _done(request, person, f"{person.username} can sign in again.")


def anonymise(request: SignedInRequest, user_id: int) -> HttpResponse:
    person = _person(user_id)
    try:
        if request.POST.get("username", "").strip() != person.username:
            raise Refused(f"To anonymise this account, type its username, {person.username}.")
        person = anonymising.anonymise(user=person, actor=request.user)
    except Refused as refusal:
        return _refused(request, person, refusal)
    return _done(request, person, f"Anonymised. The account is named {person.username}.")


def _refused(request: SignedInRequest, person: User, refusal: Refused) -> HttpResponse:
    messages.error(request, str(refusal))
    return redirect("settings:person", person.pk)


def _list(request: SignedInRequest, **given: object) -> HttpResponse:
    context = {"form": NewPersonForm(), "people": administration.people_in_full()}
    return show(request, "accounts/people.html", **context | invitations.context(request) | given)


def _person(user_id: int) -> User:
    return get_object_or_404(administration.people_in_full(), pk=user_id)


def _page(request: SignedInRequest, person: User, **given: object) -> HttpResponse:
    context = {
        "person": person,
        "account_form": AccountForm(initial={"role": person.role, "email": person.email}),
        "password_form": PasswordForm(),
        "reset_link": settings.take(request, f"reset:{person.pk}"),
        "has_second_factor": sign_in.has_second_factor(person),
        "login_form": LoginForm(),
    }
    return show(request, "accounts/person.html", **context | given)


def _done(request: SignedInRequest, person: User, message: str) -> HttpResponse:
    messages.success(request, message)
    # An admin may just have stepped down.
    request.user.refresh_from_db()
    if request.user.is_active and access.may_administer(request.user):
        return redirect("settings:person", person.pk)
    return redirect("/")


_ONE = "people/<int:user_id>/"
urlpatterns = [
    admin_path("people/", index, READ + WRITE, name="people"),
    admin_path("invitations/", invite, WRITE, name="invite"),
    admin_path(
        "invitations/<int:invitation_id>/revoke/", invitations.revoke, WRITE, name="uninvite"
    ),
    admin_path(_ONE, detail, READ + WRITE, name="person"),
    admin_path(f"{_ONE}password/", set_password, WRITE, name="person_password"),
    admin_path(f"{_ONE}reset-link/", make_reset_link, WRITE, name="person_reset_link"),
    admin_path(
        f"{_ONE}reset-second-factor/", reset_second_factor, WRITE, name="person_second_factor"
    ),
    admin_path(f"{_ONE}logins/", link, WRITE, name="person_link"),
    admin_path(f"{_ONE}logins/<int:identity_id>/unlink/", unlink, WRITE, name="person_unlink"),
    admin_path(
        f"{_ONE}providers/<int:linked_id>/unlink/", unlink_account, WRITE, name="person_provider"
    ),
    admin_path(f"{_ONE}deactivate/", deactivate, WRITE, name="person_deactivate"),
    admin_path(f"{_ONE}reactivate/", reactivate, WRITE, name="person_reactivate"),
    admin_path(f"{_ONE}anonymise/", anonymise, WRITE, name="person_anonymise"),
]
