"""A seeded, invented hospital for the demo, tests and benchmarks."""

from orchestration.synthetic.charting import write_codes
from orchestration.synthetic.extract import write_extract
from orchestration.synthetic.hospital import Drift, Hospital

__all__ = ["Drift", "Hospital", "write_codes", "write_extract"]
