"""From what size the model finds a defect: the detection curve of MIL-HDBK-1823A."""
