"""The two ways in which a certificate fails."""


class CertificateError(ValueError):
    """The certificate proves nothing."""


class MalformedError(CertificateError):
    """The file does not follow the format, or is cut short."""


class WrongProofError(CertificateError):
    """The file is well formed, but a step does not follow."""


def well_formed(condition: object, reason: str) -> None:
    if not condition:
        raise MalformedError(reason)


def require(condition: object, reason: str) -> None:
    if not condition:
        raise WrongProofError(reason)
