"""The risk models: frames in, frames out."""
