"""How a server is set up: `GAITWAY_*` variables, which the command's options override."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from gaitway.errors import InvalidInputError

KEY_LENGTH = 16
KEY_DIFFERENT_CHARACTERS = 6


class Settings(BaseSettings):
    """The settings that are fixed at start. Those in `documents.policy` can change later."""

    model_config = SettingsConfigDict(env_prefix="GAITWAY_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Path("gaitway-data")
    database_url: Annotated[str | None, Field(repr=False)] = None
    redis_url: Annotated[str | None, Field(repr=False)] = None
    mqtt_url: Annotated[str | None, Field(repr=False)] = None
    admin_key: SecretStr | None = None
    cors_origins: Annotated[tuple[str, ...], NoDecode] = ()
    camera_offline_s: Annotated[float, Field(ge=5, le=86_400)] = 15
    database_timeout_s: Annotated[float, Field(ge=1, le=3_600)] = 10
    client_timeout_s: Annotated[float, Field(ge=1, le=3_600)] = 30
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("admin_key")
    @classmethod
    def _check_admin_key(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("a key may hold printable ASCII only")
        if text and _is_weak(text):
            raise ValueError(
                f"this key could be guessed. Give {KEY_LENGTH} or more random characters, "
                "such as those from `openssl rand -hex 24`"
            )
        return SecretStr(text) if text else None

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _split_at_commas(cls, origins: object) -> object:
        return origins.replace(",", " ").split() if isinstance(origins, str) else origins


def _is_weak(key: str) -> bool:
    repeats_itself = key in (key + key)[1:-1]
    return len(key) < KEY_LENGTH or len(set(key)) < KEY_DIFFERENT_CHARACTERS or repeats_itself


def load_settings(**options: Any) -> Settings:
    """Options that are None leave the choice to the environment."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        name, fault = str(first["loc"][0]).upper(), first["msg"].removeprefix("Value error, ")
        raise InvalidInputError(f"GAITWAY_{name}: {fault}") from None
