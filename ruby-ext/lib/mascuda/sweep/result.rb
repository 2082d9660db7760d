# frozen_string_literal: true

module MasCUDA
  class Sweep
    # What one run gave. `series` has the `rows` values of each metric, and `error` is a line of text or nil.
    class Result
      attr_reader :run, :rows, :series, :error

      class << self
        # The inverse of `to_data`.
        def from_data(data)
          run, rows, series, error = data
          new(run, rows, decode(series), error)
        end

        # JSON has no vectors, NaN or infinities. Packed Floats also keep every bit.
        def encode(value)
          case value
          when Float then { "float" => pack([value]) }
          when Vector then { "vector" => pack(value.to_a) }
          when Array then value.any? && value.all?(Float) ? { "floats" => pack(value) } : value.map { encode(_1) }
          else value
          end
        end

        private

        def decode(data)
          case data
          when Array then data.map { |item| decode(item).freeze }
          when Hash then decode_tagged(data.keys.first, data.values.first)
          else data
          end
        end

        def decode_tagged(tag, body)
          floats = body.unpack1("m0").unpack("E*")
          return floats if tag == "floats"

          tag == "vector" ? (_ = Vector).new(*floats) : floats.first
        end

        def pack(floats) = [floats.pack("E*")].pack("m0")
      end

      def initialize(run, rows, series, error = nil)
        @run = run
        @rows = rows
        @series = series
        @error = error
      end

      # What JSON can hold.
      def to_data = [run, rows, Result.encode(series), error]
    end
  end
end
