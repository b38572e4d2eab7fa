"""allauth's second factor: an authenticator app, and recovery codes."""

from typing import Any

from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.base import views as base
from allauth.mfa.recovery_codes import views as recovery_codes
from allauth.mfa.totp import views as totp
from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.core.exceptions import ValidationError
from django.forms import Form
from django.http import HttpResponse
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.generic import FormView

from reviewhub.core.actions import audit
from reviewhub.models import User
from reviewhub.models.fields import encryption_key


class EncryptedSecrets(DefaultMFAAdapter):  # type: ignore[misc]
    error_messages = DefaultMFAAdapter.error_messages | {
        "incorrect_code": "That code is wrong, or has been used.",
    }

    def get_totp_label(self, user: User) -> str:
        return f"{user.username} at {settings.BASE_URL.partition('://')[2].partition(':')[0]}"

    def encrypt(self, text: str) -> str:
        return Fernet(encryption_key()).encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return Fernet(encryption_key()).decrypt(encrypted_text).decode()
        except InvalidToken:
            raise ValidationError(
                "Your second factor was stored under another secret key. Ask an admin to reset it."
            ) from None


class _Audited(FormView):  # type: ignore[type-arg]
    summary: str
    request: Any

    def form_valid(self, form: Form) -> HttpResponse:
        response = super().form_valid(form)
        audit.record("user.second_factor_changed", self.summary, actor=self.request.user)
        return response


class Activate(_Audited, totp.ActivateTOTPView):  # type: ignore[misc]
    summary = "turned on their second factor"


class Deactivate(_Audited, totp.DeactivateTOTPView):  # type: ignore[misc]
    summary = "turned off their second factor"


class NewRecoveryCodes(_Audited, recovery_codes.GenerateRecoveryCodesView):  # type: ignore[misc]
    summary = "made new recovery codes"


urlpatterns = [
    path("", base.index, name="mfa_index"),
    path("authenticate/", base.authenticate, name="mfa_authenticate"),
    path("reauthenticate/", base.reauthenticate, name="mfa_reauthenticate"),
    path("totp/activate/", never_cache(Activate.as_view()), name="mfa_activate_totp"),
    path("totp/deactivate/", Deactivate.as_view(), name="mfa_deactivate_totp"),
    path("recovery-codes/", recovery_codes.view_recovery_codes, name="mfa_view_recovery_codes"),
    path(
        "recovery-codes/generate/", NewRecoveryCodes.as_view(), name="mfa_generate_recovery_codes"
    ),
    path(
        "recovery-codes/download/",
        recovery_codes.download_recovery_codes,
        name="mfa_download_recovery_codes",
    ),
]
