# troupe is one static binary. Build it first, from the project's root:
#   CGO_ENABLED=0 GOOS=linux go build -o examples/kubernetes/troupe ./cmd/troupe
FROM scratch
COPY troupe /troupe
USER 65532:65532
# Spills go here, so mount a volume that the user can write.
ENV TMPDIR=/scratch
ENTRYPOINT ["/troupe"]
