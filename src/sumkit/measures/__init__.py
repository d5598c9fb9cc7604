"""Each measure is a class of settings that scores a `Batch` (measure.py); most are also a function of lists.

A batch is split into words and sentences once, however many measures and systems read it.
"""
