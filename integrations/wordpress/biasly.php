<?php
/**
 * Plugin Name: Biasly
 * Description: Holds racist, sexist and abusive comments for moderation, using your own Biasly server.
 * Version: 0.1.0
 * Requires at least: 6.1
 * Requires PHP: 7.4
 * License: MIT
 * Update URI: false
 */

namespace Biasly;

defined( 'ABSPATH' ) || exit;

const META            = '_biasly_hold';
const TEST_COMMENT    = 'Women are too emotional to lead.';
const TIMEOUT_SECONDS = 5;

/** Sends a signed request. Returns the server's answer as an array, or a WP_Error. */
function call_server( array $fields, array $headers = array() ) {
	$body     = wp_json_encode( $fields );
	$response = wp_remote_post( // The "safe" variant refuses private addresses.
		untrailingslashit( get_option( 'biasly_url' ) ) . '/hooks/wordpress',
		array(
			'body'        => $body,
			'timeout'     => TIMEOUT_SECONDS,
			'redirection' => 0,
			'headers'     => $headers + array(
				'Content-Type'       => 'application/json',
				'X-Biasly-Signature' => 'sha256=' . hash_hmac( 'sha256', $body, get_option( 'biasly_secret' ) ),
			),
		)
	);
	if ( is_wp_error( $response ) ) {
		return $response;
	}
	$text   = wp_remote_retrieve_body( $response );
	$answer = json_decode( $text, true );
	if ( isset( $answer['action'] ) ) {
		return $answer;
	}
	$status = wp_remote_retrieve_response_code( $response );
	return new \WP_Error( 'biasly', "HTTP $status. " . wp_html_excerpt( $text, 200 ) );
}

/** Returns why a comment should be held, as its meta, or null if it need not be. */
function find_hold( string $content ): ?array {
	if ( ! get_option( 'biasly_url' ) ) {
		return null;
	}
	$answer = call_server( array( 'content' => wpautop( $content ) ) );
	if ( ! is_wp_error( $answer ) ) {
		return 'hold' === $answer['action'] ? array( 'reason' => $answer['reason'], 'held_at' => time() ) : null;
	}
	$reason = 'Biasly could not check this comment: ' . $answer->get_error_message();
	return get_option( 'biasly_fail_open' ) ? null : array( 'reason' => $reason );
}

/** A new comment has no id until it is saved, so its hold waits here. */
function unsaved_hold(): \stdClass {
	static $unsaved;
	return $unsaved ??= (object) array( 'hold' => null );
}

/** Only ever turns "approved" into "pending". Spam, trash and errors stay as they are. */
function check_new_comment( $approved, array $comment ) {
	unsaved_hold()->hold = null;
	if ( ! is_numeric( $approved ) || user_can( (int) ( $comment['user_id'] ?? 0 ), 'moderate_comments' ) ) {
		return $approved;
	}
	unsaved_hold()->hold = find_hold( wp_unslash( (string) $comment['comment_content'] ) );
	return unsaved_hold()->hold ? 0 : $approved;
}

function save_hold( $id ): void {
	if ( unsaved_hold()->hold ) {
		update_comment_meta( $id, META, wp_slash( unsaved_hold()->hold ) );
		unsaved_hold()->hold = null;
	}
}

/** Other plugins let authors edit their comments. */
function check_edit( $new, array $old ) {
	$is_edit = is_array( $new ) && wp_unslash( $old['comment_content'] ) !== $new['comment_content'];
	if ( ! $is_edit || ! is_numeric( $new['comment_approved'] ) || current_user_can( 'moderate_comments' ) ) {
		return $new;
	}
	$hold = find_hold( $new['comment_content'] );
	if ( $hold ) {
		update_comment_meta( $old['comment_ID'], META, wp_slash( $hold ) );
		$new['comment_approved'] = 0;
	} else {
		delete_comment_meta( $old['comment_ID'], META );
	}
	return $new;
}

/** Tells the server what a moderator made of a comment that it flagged. Spam says nothing of hate. */
function send_decision( $status, $old_status, \WP_Comment $comment ): void {
	$decision = array( 'approved' => 'approve', 'trash' => 'remove' )[ $status ] ?? null;
	$hold     = get_comment_meta( $comment->comment_ID, META, true );
	if ( ! $decision || ! isset( $hold['held_at'] ) || ! current_user_can( 'moderate_comments' ) ) {
		return;
	}
	call_server(
		array(
			'content' => wpautop( $comment->comment_content ),
			'decided' => array(
				'id'        => preg_replace( '#^https?://#', '', home_url( "/$comment->comment_ID" ) ),
				'decision'  => $decision,
				'moderator' => wp_get_current_user()->user_login,
				'held_at'   => $hold['held_at'],
				'author'    => $comment->comment_author,
				'url'       => get_comment_link( $comment ),
				'thread'    => get_the_title( $comment->comment_post_ID ),
			),
		)
	);
}

function show_reason( string $column, $id ): void {
	if ( 'biasly' === $column ) {
		echo esc_html( get_comment_meta( $id, META, true )['reason'] ?? '' );
	}
}

function show_test_result(): void {
	if ( ! get_option( 'biasly_url' ) ) {
		echo '<p>Comments are not checked until you give the address and the secret of your server.</p>';
		return;
	}
	$answer = call_server( array( 'content' => TEST_COMMENT ), array( 'X-Biasly-Test' => '1' ) );
	if ( is_wp_error( $answer ) ) {
		$result = 'The server failed the test: ' . $answer->get_error_message();
	} elseif ( 'hold' === $answer['action'] ) {
		$result = 'It works: a test comment was held. ' . $answer['reason'];
	} else {
		$result = 'The server answers, but did not hold a test comment. Check its thresholds.';
	}
	printf( '<p id="biasly-test"><strong>%s</strong></p>', esc_html( $result ) );
}

function add_settings(): void {
	add_settings_section( 'biasly', 'Biasly', __NAMESPACE__ . '\show_test_result', 'discussion' );
	$fields = array(
		'biasly_url'       => array( 'Server address', 'url', 'esc_url_raw' ),
		'biasly_secret'    => array( 'Secret', 'password', fn( $value ) => trim( (string) $value ) ),
		'biasly_fail_open' => array( 'Publish comments while the server is down', 'checkbox', 'absint' ),
	);
	foreach ( $fields as $name => list( $title, $type, $sanitize ) ) {
		register_setting( 'discussion', $name, array( 'sanitize_callback' => $sanitize ) );
		$show = function () use ( $name, $type ) {
			$state = 'checkbox' === $type
				? 'value="1"' . checked( get_option( $name ), 1, false )
				: 'class="regular-text" autocomplete="new-password" value="' . esc_attr( get_option( $name ) ) . '"';
			echo "<input type=\"$type\" id=\"$name\" name=\"$name\" $state>";
		};
		add_settings_field( $name, $title, $show, 'discussion', 'biasly', array( 'label_for' => $name ) );
	}
}

// Last, so that no other plugin approves what this one has held.
add_filter( 'pre_comment_approved', __NAMESPACE__ . '\check_new_comment', PHP_INT_MAX, 2 );
add_filter( 'wp_update_comment_data', __NAMESPACE__ . '\check_edit', PHP_INT_MAX, 2 );
add_action( 'wp_insert_comment', __NAMESPACE__ . '\save_hold' );
add_action( 'transition_comment_status', __NAMESPACE__ . '\send_decision', 10, 3 );
add_filter( 'manage_edit-comments_columns', fn( $columns ) => $columns + array( 'biasly' => 'Biasly' ) );
add_action( 'manage_comments_custom_column', __NAMESPACE__ . '\show_reason', 10, 2 );
add_action( 'admin_init', __NAMESPACE__ . '\add_settings' );
