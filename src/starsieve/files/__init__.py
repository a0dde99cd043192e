"""Walk folders and archives, decompress, decode text, write atomically."""
