"""The errors that users see."""


class LeafedgeError(Exception):
    """A failure that the user can act on. The message says what failed and what to do."""


class ConfigError(LeafedgeError):
    """The settings are wrong, so trying again cannot help."""


class CameraError(LeafedgeError):
    """A camera gave no usable frame."""


class PictureError(LeafedgeError):
    """A picture cannot be read, or is not one that can be measured."""


class BrokerError(LeafedgeError):
    """The broker could not be reached, refused the login, or went away."""


def missing_extra(user: str, extra: str) -> LeafedgeError:
    return LeafedgeError(f"{user} needs more packages: in leafedge's folder, run pip install '.[{extra}]'")
