"""The [alerts] section."""

from datetime import time
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from orchestration.core.settings.section import Section

Address = Annotated[str, Field(pattern=r"^[\w.+'-]+@[\w.-]+$")]


class AlertSettings(Section):
    name: str | None = Field(default=None, pattern=r"^[^\r\n]{1,80}$")
    deadline: time | None = None
    webhook: bool = False
    webhook_format: Literal["json", "teams", "slack"] | None = None
    email_to: tuple[Address, ...] = ()
    email_from: Address | None = None
    smtp_host: str | None = None
    smtp_port: int | None = Field(default=None, ge=1, le=65535)
    smtp_security: Literal["starttls", "tls", "none"] = "starttls"
    smtp_user: str | None = None

    @field_validator("deadline")
    @classmethod
    def _local_time(cls, deadline: time | None) -> time | None:
        if deadline and deadline.tzinfo:
            raise ValueError('give a time on the site\'s clocks, such as "08:00", with no offset')
        return deadline

    @model_validator(mode="after")
    def _email_is_complete(self) -> Self:
        needed = [self.email_to, self.email_from, self.smtp_host]
        if any(needed) and not all(needed):
            raise ValueError("e-mail needs email_to, email_from and smtp_host")
        if self.smtp_user and self.smtp_security == "none":
            raise ValueError('a password is sent only with smtp_security "starttls" or "tls"')
        return self
