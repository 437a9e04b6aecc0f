a: &a {x: 1, "y": [2, 3]}
b:
  <<: *a
  c: |
    text
  d:
    - 1
    - {e: f}
