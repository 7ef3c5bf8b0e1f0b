# The build context is JMCA's distribution. From the root of a built checkout:
#   docker build -t jmca-example -f examples/kubernetes/Dockerfile mca-cli/target/jmca
FROM eclipse-temurin:25-jdk
COPY . /srv/jmca
USER 1000
ENTRYPOINT ["/srv/jmca/bin/mca", "exec"]
