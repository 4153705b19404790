# `cmake -Dreason=TEXT -P` this file is a build step or a test that fails and says why.
message(FATAL_ERROR "${reason}")
