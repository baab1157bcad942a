- id: board-lint
  name: board lint
  description: Check a committed board and its archives.
  entry: board lint
  language: python
  files: (^|/)\.agent/(temp/board\.md|archive/[^/]+\.md)$
  require_serial: true
- id: board-check
  name: board check
  description: Refuse a commit of files that another agent holds.
  entry: board check --staged
  language: python
  always_run: true
  pass_filenames: false
