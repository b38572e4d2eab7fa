"""Django's settings, from the REVIEWHUB_* variables."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from csp.constants import NONE, SELF

from reviewhub.config import data_dir, logs, redaction, variables
from reviewhub.config.errors import CannotStart

DATA_DIR = data_dir.locate()
data_dir.create(DATA_DIR)
data_dir.make_private(DATA_DIR)
IS_DEMO = data_dir.holds_demo(DATA_DIR)
if IS_DEMO and variables.text("REVIEWHUB_DATABASE_URL"):
    raise CannotStart(
        f"{DATA_DIR} holds the demo, which has its own database. "
        "Set another REVIEWHUB_DATA_DIR, or unset REVIEWHUB_DATABASE_URL."
    )
# Functions that the serving process calls before it takes its first request.
STARTED_WITH_SERVER = ["reviewhub.demo.live.start"] if IS_DEMO else []
# With none set, `serve` replaces this with its own address, and later commands remember that.
BASE_URL: str = (
    variables.base_url() or data_dir.remembered_base_url(DATA_DIR) or "http://127.0.0.1:8000"
)
REDIS_URL: str = variables.redis_url()
# 0 disables polling.
POLL_SECONDS: float = variables.seconds("REVIEWHUB_POLL_SECONDS", 30)

SECRET_KEY = variables.text("REVIEWHUB_SECRET_KEY") or data_dir.secret_key(DATA_DIR)
DEBUG = False
_host = urlsplit(BASE_URL).hostname or ""
ALLOWED_HOSTS = [f"[{_host}]" if ":" in _host else _host, "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [BASE_URL]

# ReviewHub does not terminate TLS, so an https URL means that it is behind a proxy.
_behind_proxy = variables.base_url().startswith("https://")
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if _behind_proxy else None
ALLAUTH_TRUSTED_PROXY_COUNT = 1 if _behind_proxy else 0
SECURE_SSL_REDIRECT = _behind_proxy
SECURE_SSL_HOST = urlsplit(BASE_URL).netloc
# Health checks bypass the proxy.
SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _behind_proxy else 0
# HSTS for subdomains, and preloading, would bind hosts that are not ours, such as previews.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

# For forms and API calls. Webhooks are read as a stream, under a limit of their own.
DATA_UPLOAD_MAX_MEMORY_SIZE = 2 * 1024 * 1024
# Surefire writes a report for each test class, and mutmut one for each source file.
DATA_UPLOAD_MAX_NUMBER_FILES = 500

# A wheel carries these inside the package; a checkout keeps them beside it.
_PACKAGE = Path(__file__).resolve().parent.parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

INSTALLED_APPS = [
    "reviewhub",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "django_htmx",
    "template_partials",
    "ninja",
    "csp",
    *(["reviewhub.demo"] if IS_DEMO else []),
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    # Early, so that the error pages of the later ones get these headers too.
    "csp.middleware.CSPMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "reviewhub.core.web.middleware.DurableWrites",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "reviewhub.system.web.form_limits.FormSize",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "reviewhub.core.web.middleware.SignInRequired",
    "reviewhub.system.web.form_limits.FormRate",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]

ROOT_URLCONF = "reviewhub.config.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "reviewhub.system.web.context.site",
                *(["reviewhub.demo.context.demo"] if IS_DEMO else []),
            ],
            "builtins": ["reviewhub.core.web.filters", "reviewhub.reviews.web.tags"],
        },
    }
]

_database: dict[str, Any] | None = variables.postgres()
if _database:
    _database["CONN_HEALTH_CHECKS"] = True
    _database["OPTIONS"] = {
        "connect_timeout": 5,
        **_database.get("OPTIONS", {}),
        # Grows on demand. The maximum leaves room for requests when all spare workers are busy.
        "pool": {"min_size": 1, "max_size": 50, "timeout": 10},
    }
else:
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "reviewhub.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
        },
    }
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# The sign-in throttle counts here, so every process has to see the same cache.
CACHES = {
    "default": {
        "BACKEND": "reviewhub.server.cache.StrictDatabaseCache",
        "LOCATION": "reviewhub_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    },
    "template_fragments": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 2000},
    },
    # Each is fifty times a row's size, and is outdated as soon as one row changes.
    "queue_sections": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "LOCATION": "queue_sections",
        "OPTIONS": {"MAX_ENTRIES": 60},
    },
}

_email = variables.email()
EMAIL_CONFIGURED = bool(_email)
EMAIL_BACKEND = _email.get("EMAIL_BACKEND", "django.core.mail.backends.dummy.EmailBackend")
EMAIL_HOST = _email.get("EMAIL_HOST") or "localhost"
EMAIL_HOST_USER = _email.get("EMAIL_HOST_USER") or ""
EMAIL_HOST_PASSWORD = _email.get("EMAIL_HOST_PASSWORD") or ""
EMAIL_USE_TLS = bool(_email.get("EMAIL_USE_TLS"))
EMAIL_USE_SSL = bool(_email.get("EMAIL_USE_SSL"))
EMAIL_PORT = _email.get("EMAIL_PORT") or (465 if EMAIL_USE_SSL else 587 if EMAIL_USE_TLS else 25)
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = _email.get("OPTIONS", {}).get("FROM") or f"reviewhub@{_host}"

AUTH_USER_MODEL = "reviewhub.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "/accounts/login/"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_ADAPTER = "reviewhub.accounts.web.accounts.ClosedSignUp"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
MFA_ADAPTER = "reviewhub.accounts.web.second_factor.EncryptedSecrets"
MFA_TOTP_ISSUER = "ReviewHub"
# The code before and the code after count too, for clocks that drift and people who type slowly.
MFA_TOTP_TOLERANCE = 1
ACCOUNT_RATE_LIMITS = {
    "login": "30/m/ip",
    "wrong_password": "5/5m/key",
    # One address cannot reach the hourly limit by itself.
    "wrong_password_from_strangers": "100/h/key,10/m/ip",
    # allauth counts wrong second-factor codes here, by account.
    "login_failed": "5/5m/key",
    "open_link": "30/m/key",
}

# Cookies ignore ports, so a preview on the same host must not overwrite ours.
SESSION_COOKIE_NAME = "reviewhub_session"
CSRF_COOKIE_NAME = "reviewhub_csrf"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _behind_proxy

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "script-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
STATIC_ROOT = DATA_DIR / "static"
WHITENOISE_USE_FINDERS = True
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "reviewhub.config.static_storage.HashedWhenCollected"},
}
MEDIA_ROOT = DATA_DIR / "uploads"
FILE_UPLOAD_PERMISSIONS = 0o600

USE_I18N = False
USE_TZ = True
TIME_ZONE = "UTC"

LOGGING = logs.configuration()
for _secret in (
    SECRET_KEY,
    EMAIL_HOST_PASSWORD,
    _database.get("PASSWORD") or variables.text("PGPASSWORD"),
    urlsplit(REDIS_URL).password,
):
    redaction.remember(str(_secret or ""))
