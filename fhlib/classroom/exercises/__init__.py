"""The students' checks: a module an assignment, a function an exercise, named as their own is.

Students can read this, so it tests conditions that a right answer meets and holds no solutions.
"""
