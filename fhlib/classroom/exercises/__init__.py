"""One module an assignment, one function an exercise, named as the student's function is.

Students can read this, so it tests conditions that a right answer meets and holds no solutions.
"""
