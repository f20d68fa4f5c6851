# The checks of the README's first task, for `run --expect`.
steps:
  - expect: { file: ~/files/note.txt, contains: "Call ${supplier}" }
