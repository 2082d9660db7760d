# frozen_string_literal: true

module MasCUDA
  module Files
    # The members of a zip archive, stored or deflated. Every size is checked against the file before it is believed.
    class ZipReader
      Entry = Struct.new(:name, :compression, :crc, :packed_size, :full_size, :offset)

      # Deflate cannot shrink anything by more.
      BEST_RATIO = 1032
      LONGEST_COMMENT = 0xffff
      PIECE = 1 << 14

      attr_reader :entries

      def initialize(file)
        @file = file
        @size = file.size
        @entries = directory
        damaged("its members claim more bytes than it has") if entries.sum(&:packed_size) > @size
        # Else a member whose name was altered would pass for an extra column.
        entries.each { |entry| data_offset(entry) }
      end

      def read(entry)
        start = data_offset(entry)
        data = entry.compression == Zip::STORED ? bytes(start, entry.packed_size) : inflated(entry, start)
        return data if data.bytesize == entry.full_size && Zlib.crc32(data) == entry.crc

        damaged("#{show(entry)} does not match its checksum")
      end

      private

      def damaged(reason) = raise(DataError, "it is not a whole .npz file: #{reason}")

      def show(entry) = Wording.show(entry.name)

      def bytes(offset, count)
        damaged("it ends too soon") if offset.negative? || offset + count > @size
        @file.seek(offset)
        found = @file.read(count, Native::Packed.buffer(count)).to_s
        found.bytesize == count ? found : damaged("it ends too soon")
      end

      def record(offset, count, signature)
        bytes(offset, count).tap { |found| damaged("a header is missing") unless found.start_with?(signature) }
      end

      def directory
        count, length, offset = ending
        text = bytes(offset, length)
        found = []
        at = 0
        at = take_entry(text, at, found) while at < length
        at == length && found.size == count ? found : damaged("its directory has the wrong length")
      end

      # The number of members, and the length and offset of the directory.
      def ending
        first = [@size - 22 - LONGEST_COMMENT, 0].max
        at = bytes(first, @size - first).rindex(Zip::ENDING) or damaged("it is cut short, or is no zip archive")
        at += first
        narrow = bytes(at, 22).unpack("@10vVV")
        return narrow unless at >= 20 && bytes(at - 20, 4) == Zip::WIDE_LOCATOR

        record(bytes(at - 12, 8).unpack("Q<").fetch(0), 56, Zip::WIDE_ENDING).unpack("@32Q<3")
      end

      # Returns where the next begins.
      def take_entry(text, at, found)
        head = text.byteslice(at, 46).to_s
        damaged("its directory is broken") unless head.bytesize == 46 && head.start_with?(Zip::CENTRAL)
        flags, compression, crc, packed, full, named, extra, comment, offset = head.unpack("@8vv@16VVVvvv@42V")
        full, packed, offset = widen([full, packed, offset], text.byteslice(at + 46 + named, extra).to_s)
        name = text.byteslice(at + 46, named).to_s.force_encoding(Encoding::UTF_8)
        found << checked(Entry.new(name, compression, crc, packed, full, offset), flags)
        at + 46 + named + extra + comment
      end

      # Zip64 keeps the numbers that are too large in an extra field.
      def widen(numbers, extra)
        at = 0
        while at + 4 <= extra.bytesize
          tag, length = extra.unpack("@#{at}vv")
          wide = extra.byteslice(at + 4, length).to_s.unpack("Q<*")
          return numbers.map { |number| (wide.shift if number == Zip::TOO_WIDE) || number } if tag == Zip::WIDE_TAG

          at += 4 + length
        end
        numbers
      end

      def checked(entry, flags)
        raise DataError, "#{show(entry)} is encrypted" if flags.odd?

        most = { Zip::STORED => 1, Zip::DEFLATED => BEST_RATIO }.fetch(entry.compression) do
          raise DataError, "#{show(entry)} is neither stored nor deflated; write it with numpy.savez"
        end
        entry.full_size > entry.packed_size * most ? damaged("#{show(entry)} claims more bytes than it has") : entry
      end

      def data_offset(entry)
        named, extra = record(entry.offset, 30, Zip::LOCAL).unpack("@26vv")
        damaged("#{show(entry)} has two names") unless bytes(entry.offset + 30, named) == entry.name.b
        entry.offset + 30 + named + extra
      end

      # Piece by piece, so that a member longer than it claims to be is given up early.
      def inflated(entry, start)
        data = String.new
        stream = Zlib::Inflate.new(-Zlib::MAX_WBITS)
        0.step(entry.packed_size - 1, PIECE) do |done|
          data << stream.inflate(bytes(start + done, [PIECE, entry.packed_size - done].min))
          break if stream.finished? || data.bytesize > entry.full_size
        end
        data
      rescue Zlib::Error => e
        damaged("#{show(entry)} cannot be inflated (#{e.message})")
      ensure
        stream&.reset
        stream&.close
      end
    end
  end
end
