"""The message for an error that killgate didn't expect. It imports little, so that it can't fail too."""

from ..common.language import tr


def describe_fault(error: Exception) -> str:
    return tr("This is a fault in killgate, not in your files: {error}", error=repr(error))
