"""What each form of a pull's page repeats. Tags render faster than includes."""

from django.template import Context, Library
from django.utils.html import format_html
from django.utils.safestring import SafeString

from reviewhub.reviews.web.page import Refusal

register = Library()


@register.simple_tag(takes_context=True)
def revision_fields(context: Context) -> SafeString:
    return format_html(
        '<input type="hidden" name="csrfmiddlewaretoken" value="{}">'
        '<input type="hidden" name="revision" value="{}">',
        context["csrf_token"],
        context["revision_id"],
    )


@register.filter
def beside(refusal: Refusal | None, form: str) -> SafeString:
    """The place for a form's refusal, which is empty unless that form was refused."""
    notice = ""
    if refusal and refusal.form == form:
        notice = format_html('<p class="notice error" role="alert">{}</p>', refusal.message)
    return format_html('<div id="refusal-{}" class="refusal">{}</div>', form, notice)
