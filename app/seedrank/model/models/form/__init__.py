"""In the model `form`, skill moves with experience and time. See docs/reference/form.md."""

from seedrank.model.models.form.description import FORM, form_without

__all__ = ["FORM", "form_without"]
