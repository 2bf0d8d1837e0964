"""The HTTP API and the editor. This process only routes; `pool` hands the work to others."""
