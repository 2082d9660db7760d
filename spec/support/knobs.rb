# frozen_string_literal: true

# Forces the compiler's choices, which small models would otherwise never meet.
module Knobs
  def with_knobs(knobs)
    before = ENV.fetch("MASCUDA_KNOBS", nil)
    ENV["MASCUDA_KNOBS"] = knobs
    yield
  ensure
    ENV["MASCUDA_KNOBS"] = before
  end
end
