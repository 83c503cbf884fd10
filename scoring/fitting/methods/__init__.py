"""One module for each fitting method that a model's variants can name.

Each defines `procedure(candidates, options, is_too_small, say)`. A sample that is too small can
never pass the gate, so a method may then depart from its paper to give some model.
"""
