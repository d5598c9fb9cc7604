"""Everything that needs torch or CTranslate2."""
