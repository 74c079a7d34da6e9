"""The report of an analysis: charts, a replay and a film."""
