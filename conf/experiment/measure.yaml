# @package _global_
# Your own function of a game, which you name with measure=module:function. The other keys are at their
# defaults: 10,000 games on each of the three standard boards, from a safe corner.
parts:
  measure:
    kind: measure
