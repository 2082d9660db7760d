# frozen_string_literal: true

module MasCUDA
  class Sweep
    # The finished runs of a sweep, in a file that only grows:
    #
    #   mascuda sweep journal 1
    #   9f3c0b6e51d2a847 {"sweep":"...","model":"..."}
    #   04be7710c9a35f62 [run, rows, series, null]
    #
    # A line starts with 16 digits of the SHA-256 of its JSON. One that is cut short or damaged counts as absent,
    # so its run is made again.
    class Journal
      VERSION = 1
      TITLE = "mascuda sweep journal "
      FIRST_LINE = "#{TITLE}#{VERSION}\n".freeze
      CHECKSUM_DIGITS = 16
      # A killed process loses no finished run, and a failing machine only those since the last sync.
      SECONDS_BETWEEN_SYNCS = 1.0

      # Yields the journal, or nil for no path.
      def self.open(path, plan)
        return yield(nil) unless path

        journal = new(path, plan)
        begin
          journal.start
          yield journal
        ensure
          journal.close
        end
      end

      def initialize(path, plan)
        @name = Quotation.readable(AtomicFile.name_of(path))
        @plan = plan
        @header = FIRST_LINE + line(plan.identity)
        @synced = Tuning.now
        @file = reporting { File.new(path, File::RDWR | File::CREAT | File::APPEND | File::NONBLOCK).binmode }
        @file.sync = true
      end

      # Takes the file for this sweep alone, and leaves it at the first result.
      def start
        reporting do
          refuse("is not a file") unless @file.stat.file?
          refuse("is in use by another sweep") unless lock
          found = @file.read(@header.bytesize).to_s
          next if found == @header

          explain(found) unless @header.start_with?(found)
          @file.truncate(0)
          @file.write(@header)
        end
      end

      # Yields the stored results. Call it before `append`.
      def each
        while (text = reporting { @file.gets })
          result = result_in(text)
          yield result if result
          reporting { @file.write("\n") } unless text.end_with?("\n")
        end
      end

      def append(result)
        reporting do
          @file.write(line(result.to_data))
          next if Tuning.now - @synced < SECONDS_BETWEEN_SYNCS

          @file.fsync
          @synced = Tuning.now
        end
      end

      def close = @file.close

      private

      # Some clusters' file systems have no locks.
      def lock
        @file.flock(File::LOCK_EX | File::LOCK_NB)
      rescue Errno::ENOLCK, Errno::ENOSYS, Errno::EOPNOTSUPP
        true
      end

      def checksum(json) = Digest::SHA256.hexdigest(json)[0, CHECKSUM_DIGITS]

      def line(data) = JSON.generate(data).then { |json| "#{checksum(json)} #{json}\n" }

      def data_in(text)
        sum, _, json = text.chomp.partition(" ")
        JSON.parse(json.force_encoding(Encoding::UTF_8)) if sum == checksum(json)
      rescue JSON::ParserError
        nil
      end

      # Whatever a line holds, it is either a result of this sweep or absent.
      def result_in(text)
        result = data_in(text)&.then { |data| Result.from_data(data) }
        result if result && fits?(result)
      rescue StandardError
        nil
      end

      def fits?(result)
        [result.run, result.rows].all?(Integer) && result.run.between?(0, @plan.size - 1) && result.rows >= 0 &&
          result.error.nil? && result.series.is_a?(Array) && result.series.size == @plan.metric_names.size &&
          result.series.all? { |values| values.is_a?(Array) && values.size == result.rows }
      end

      def explain(found)
        version = found[/\A#{TITLE}(\d+)\n/o, 1] or refuse("is not a sweep's journal")
        refuse("has format #{version}, and this MasCUDA reads format #{VERSION}") if version.to_i != VERSION
        refuse("#{difference(data_in(found.delete_prefix(FIRST_LINE)))}; delete it to start afresh")
      end

      def difference(identity)
        return "is damaged at its start" unless identity.is_a?(Hash)
        return "was written before the model, or MasCUDA's version, changed" if
          identity["sweep"] == @plan.identity["sweep"]

        "belongs to a sweep with other params, seeds, steps, options or block"
      end

      def refuse(problem) = raise(DataError, "the journal #{@name} #{problem}")

      def reporting
        yield
      rescue SystemCallError => e
        raise DataError, "cannot keep the journal #{@name}: #{AtomicFile.reason(e)}"
      end
    end
  end
end
