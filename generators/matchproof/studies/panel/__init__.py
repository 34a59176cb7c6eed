"""A panel: locked positions with every action labelled, on which rankers are judged."""
