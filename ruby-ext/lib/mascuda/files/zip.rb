# frozen_string_literal: true

module MasCUDA
  module Files
    # Writes a zip archive of stored members, without seeking. It is always zip64, so no size is too large.
    class Zip
      LOCAL = "PK\3\4".b.freeze
      CENTRAL = "PK\1\2".b.freeze
      ENDING = "PK\5\6".b.freeze
      WIDE_ENDING = "PK\6\6".b.freeze
      WIDE_LOCATOR = "PK\6\7".b.freeze
      WIDE_TAG = 1
      TOO_WIDE = 0xffffffff
      STORED = 0
      DEFLATED = 8
      VERSION = 45
      UTF8_NAMES = 0x800
      # The first of January 1980, so that equal data makes equal files.
      DATE = 0x21

      def initialize(io)
        @io = io
        @written = 0
        @directory = []
      end

      # `pieces` gives Strings, and is gone through twice.
      def add(name, pieces)
        size = crc = 0
        pieces.each do |piece|
          size += piece.bytesize
          crc = Zlib.crc32(piece, crc)
        end
        shared = [VERSION, UTF8_NAMES, STORED, 0, DATE, crc, TOO_WIDE, TOO_WIDE, name.bytesize].pack("v5V3v")
        @directory << [CENTRAL, VERSION, shared, 28, TOO_WIDE, name, WIDE_TAG, 24, size, size, @written]
                      .pack("a*va*vx10Va*vvQ<3")
        write([LOCAL, shared, 20, name, WIDE_TAG, 16, size, size].pack("a*a*va*vvQ<2"))
        pieces.each { |piece| write(piece) }
      end

      def finish
        start = @written
        write(@directory.join)
        count = @directory.size
        length = @written - start
        write([WIDE_ENDING, 44, VERSION, VERSION, count, count, length, start].pack("a*Q<vvx8Q<4") +
              [WIDE_LOCATOR, @written, 1].pack("a*x4Q<V"))
        write([ENDING, *[[count, 0xffff].min] * 2, [length, TOO_WIDE].min, [start, TOO_WIDE].min].pack("a*x4vvVVx2"))
      end

      private

      def write(text)
        @io.write(text)
        @written += text.bytesize
      end
    end
  end
end
