# The one rule file that all three clients run. Every command that it stops is harmless.
rules:
  - id: no-marker
    phase: block
    matcher: {command: touch, args: denied}
    message: Leave that marker alone.

  - id: confirm-marker
    phase: block
    decision: ask
    matcher: {command: touch, args: asked}
    message: That marker needs a second opinion.

  - id: folders
    phase: modify
    matcher: {command: touch, args: rewritten}
    replace: mkdir

  - id: first-advice
    phase: advise
    matcher: {command: touch, args: advised}
    message: First, mind {{args}}.

  - id: second-advice
    phase: advise
    matcher: {command: touch, args: advised}
    message: Second, tell the team.

  - id: frozen
    phase: block
    matcher: {writes: frozen/}
    message: This folder is frozen.
