- id: sealane-verify
  name: sealane verify
  description: Run every lane, and fail on a wrong answer or on drift from its pin.
  entry: sealane verify
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
