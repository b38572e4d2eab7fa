"""Sending notices, by email and by chat."""

import smtplib

from django.core.mail import EmailMessage
from django.template.loader import render_to_string

from reviewhub.core.actions.outbox import NotYet
from reviewhub.models import Notice, Occasion, PendingJob
from reviewhub.models.fields import UnreadableSecret
from reviewhub.notifications import adapters
from reviewhub.notifications.actions import notifications
from reviewhub.notifications.domain import Message, NoticeState
from reviewhub.notifications.queries.messages import message_for

_UNREADABLE = "The address was encrypted under another secret key. Enter it again."


def send(job: PendingJob) -> None:
    kind, _, row_id = job.key.partition(":")
    if kind == notifications.OCCASION:
        if occasion := Occasion.objects.filter(pk=int(row_id)).first():
            notifications.address_notices(occasion=occasion)
        return
    notice = Notice.objects.filter(pk=int(row_id), state=NoticeState.WAITING).first()
    if notice and not notifications.drop_if_outdated(notice=notice):
        _attempt(notice)


def _attempt(notice: Notice) -> None:
    message = message_for(notice)
    try:
        if notice.channel:
            adapters.post(notice.channel.address, message)
        elif notice.user:
            _email(notice.user.email, message)
    except UnreadableSecret:
        _fail(notice, _UNREADABLE, is_final=True)
    except adapters.ChatError as error:
        _fail(notice, str(error), is_final=isinstance(error, adapters.UnusableAddress))
    except (OSError, ValueError) as error:
        _fail(notice, _mail_failure(error))
    else:
        notifications.record_sent(notice=notice)


def _email(address: str, message: Message) -> None:
    body = render_to_string("notifications/notice.txt", {"message": message})
    headers = {"Auto-Submitted": "auto-generated", "List-Unsubscribe": f"<{message.opt_out_link}>"}
    EmailMessage(message.subject, body, to=[address], headers=headers).send()


def _mail_failure(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return "The mail server refused the user name or password in REVIEWHUB_EMAIL_URL."
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return "The mail server refused this email address."
    if isinstance(error, smtplib.SMTPResponseException):
        return f"The mail server refused the message, with code {error.smtp_code}."
    return f"The message could not be handed over ({type(error).__name__})."


def _fail(notice: Notice, cause: str, *, is_final: bool = False) -> None:
    if wait := notifications.record_failure(notice=notice, cause=cause, is_final=is_final):
        raise NotYet(wait.total_seconds())
