; What Easel defines in the server's one interpreter, which all its clients share.

; The server cannot tell when a client has gone. So the holder of the transaction keeps a pulse going, and a client
; that has seen it stand still for long enough takes over. The first client to be refused is next in line.
(define easel-holder (if (defined? 'easel-holder) easel-holder #f))
(define easel-next (if (defined? 'easel-next) easel-next #f))
(define easel-pulse (if (defined? 'easel-pulse) easel-pulse 0))
; Pairs of a transaction and a thunk, latest first.
(define easel-deferred (if (defined? 'easel-deferred) easel-deferred '()))
; Pairs of a client and the part of its request, or of its reply, that is in transit.
(define easel-shelf (if (defined? 'easel-shelf) easel-shelf '()))

(define (easel-without key pairs)
  (cond ((null? pairs) '())
        ((equal? (caar pairs) key) (easel-without key (cdr pairs)))
        (else (cons (car pairs) (easel-without key (cdr pairs))))))

(define (easel-unshelve client)
  (let ((pair (assoc client easel-shelf)))
    (set! easel-shelf (easel-without client easel-shelf))
    (if pair (cdr pair) "")))

(define (easel-shelve client text)
  (let ((whole (string-append (easel-unshelve client) text)))
    (set! easel-shelf (cons (cons client whole) easel-shelf))
    '()))

(define (easel-print value)
  (let ((port (open-output-string)))
    (write value port)
    (get-output-string port)))

; Gives (#t . results) or (#f . reasons).
(define (easel-try thunk)
  (let* ((usual *error-hook*)
         (outcome (call/cc (lambda (leave)
                             (set! *error-hook* (lambda reasons (leave (cons #f reasons))))
                             (cons #t (thunk))))))
    (set! *error-hook* usual)
    outcome))

; Scheme's own error would bypass the hook.
(define (easel-fail reason) (*error-hook* reason))

; A character takes four bytes at most, and a reply 65,535.
(define (easel-send client mark text)
  (let* ((size (string-length text))
         (cut (min size 16000)))
    (if (equal? easel-holder client) (set! easel-pulse (+ easel-pulse 1)))
    (if (< cut size) (easel-shelve client (substring text cut size)))
    (display (string-append mark (if (< cut size) "+" ".") (substring text 0 cut) mark))))

(define (easel-answer client mark thunk)
  (script-fu-use-v2)
  (easel-send client mark (easel-print (easel-try thunk))))

; Gives () if the transaction is granted, and otherwise (pulse).
(define (easel-take client dead-pulse)
  (cond ((or (not easel-holder) (equal? easel-holder client) (= easel-pulse dead-pulse))
         (if (not (equal? easel-holder client))
             (begin (for-each (lambda (pair) (easel-try (cdr pair))) easel-deferred)
                    (set! easel-deferred '())))
         (if (equal? easel-next client) (set! easel-next #f))
         (set! easel-holder client)
         '())
        (else (if (not easel-next) (set! easel-next client))
              (list easel-pulse))))

(define (easel-release client)
  (if (equal? easel-next client) (set! easel-next #f))
  (if (equal? easel-holder client)
      (begin (set! easel-holder easel-next)
             (set! easel-next #f)
             (set! easel-pulse (+ easel-pulse 1))))
  '())

(define (easel-fence client)
  (if (not (equal? easel-holder client)) (easel-fail "another Easel took the transaction over")))

(define (easel-defer transaction thunk)
  (set! easel-deferred (cons (cons transaction thunk) easel-deferred))
  '())

(define (easel-settle transaction)
  (set! easel-deferred (easel-without transaction easel-deferred))
  '())

; Runs thunks until one fails whose position is not among the optional, and gives their outcomes.
(define easel-outcomes #f)
(define (easel-run optional . thunks)
  (set! easel-outcomes (make-vector (length thunks) '()))
  (let loop ((position 0) (thunks thunks) (outcomes '()))
    (if (null? thunks)
        (reverse outcomes)
        (let ((outcome (easel-try (car thunks))))
          (vector-set! easel-outcomes position outcome)
          (loop (+ position 1)
                (if (or (car outcome) (memv position optional)) (cdr thunks) '())
                (cons outcome outcomes))))))

(define (easel-result position index)
  (let ((outcome (vector-ref easel-outcomes position)))
    (if (not (car outcome)) (easel-fail "an argument is the result of a call that failed"))
    (list-ref (cdr outcome) index)))

(define (easel-filter attach drawable operation name . properties)
  (let ((filter (car (gimp-drawable-filter-new drawable operation name))))
    (apply gimp-drawable-filter-configure filter LAYER-MODE-REPLACE 1.0 properties)
    (attach drawable filter)
    (list filter)))

; The same parasite names this run of GIMP for the plug-in.
(define (easel-identity proposed)
  (if (not (member "easel-run" (car (gimp-get-parasite-list))))
      (gimp-attach-parasite (list "easel-run" 0 proposed)))
  (caddr (car (gimp-get-parasite "easel-run"))))

; No procedure tells of the window. Messages go to it unless a script has said otherwise; then an open display tells.
(define (easel-window?)
  (or (not (= (car (gimp-message-get-handler)) CONSOLE))
      (let loop ((display 1))
        (and (< display 100)
             (or (= (car (gimp-display-id-is-valid display)) 1) (loop (+ display 1)))))))
