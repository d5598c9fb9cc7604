"""Training neural models.

recipe.py   the settings that every method shares
method.py   what a method must supply; puretext.py, bertsum.py and summarizer.py are the three
trainer.py  the loop, on transformers' Trainer; watch.py reports on it, saves it and stops it
"""
