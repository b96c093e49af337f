# A job for .gitlab-ci.yml, for a runner that has qaas and the compilers. Schedule its pipeline nightly.
# Start it once by hand with QAAS_OPTIONS=--record. --restart accepts a slowdown, but also all other
# open regressions of these files; a variant that is broken then is not watched until it works again.
qaas-nightly:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"
  # One at a time, or the later to end would overwrite the other's cache.
  resource_group: qaas-nightly
  script:
    - >-
      qaas run benchmarks/*.yaml --out qaas-results/nightly $QAAS_OPTIONS
      --set regression.references="$CI_PROJECT_DIR/qaas-references"
  cache:
    key: qaas-references
    paths: [qaas-references/]
    # A red night belongs in the history too.
    when: always
  artifacts:
    when: always
    paths: [qaas-results/nightly/]
    reports:
      junit: qaas-results/nightly/junit.xml
