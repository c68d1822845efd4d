"""From any part of a table to arrays. `reader.TableReader` holds every decision that this takes."""
