"""The multilingual sentence encoder, which sorting and memory share. Nothing heavy is loaded until the first text."""

from triage.encoder.encoder import Encoder, EncoderStatus, encoder_status, open_encoder, shared_encoder
from triage.encoder.files import NAME, WIDTH

__all__ = ["NAME", "WIDTH", "Encoder", "EncoderStatus", "encoder_status", "open_encoder", "shared_encoder"]
