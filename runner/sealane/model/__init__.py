"""What Sealane stores and passes around: workspaces, lanes, cases, replies, reports, pins and problems."""
