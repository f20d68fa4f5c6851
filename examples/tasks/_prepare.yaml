# Builds ~/work from the task's ~/.task/start.txt.
files: { ~/.task: ./_tools }
keep: [~/work, ~/.task/received.jsonl]
steps:
  - run: [~/.task/prepare]
