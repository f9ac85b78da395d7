# strace, to see the connections that native libraries open.
command -v strace >/dev/null || { apt-get update -qq && apt-get install -y -qq strace; }
