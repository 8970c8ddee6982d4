name: critickit
channels:
  - conda-forge
dependencies:
  - python=3.12
  - nodejs=22  # builds the front end
  - pip
