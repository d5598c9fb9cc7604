"""Word, PowerPoint, OpenDocument and RTF. anydoc reads them, once what it would misread is rewritten."""
